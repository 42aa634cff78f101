kg remember --args - < acme.json
kg write-document plans/Q3.md 'Ship billing.'
kg admin scope create eng
