kg remember --args - < acme.json
kg import places.ttl
