"""What a job leaves in its folder: the JSON files, crops, CSV, the report and the drawn video."""
