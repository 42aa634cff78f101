kg remember --args - < acme.json
