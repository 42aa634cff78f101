kg remember --args - < acme.json
kg remember --fact "Biling:System --related_to--> Porto"
