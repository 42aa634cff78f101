"""Reading CSV, TSV and XLSX files into steps. All of it runs in a worker."""
