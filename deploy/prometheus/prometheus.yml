global: {scrape_interval: 15s}
rule_files: [rules.yml]
scrape_configs:
  - job_name: skyaid
    authorization: {credentials_file: /run/secrets/token}
    static_configs: [{targets: ["skyaid:8000"]}]
