apiVersion: v2
name: skyaid
description: Finds people in drone footage, and assesses the awareness of a bystander who gives first aid.
version: 0.1.0
appVersion: "0.1.0"
