echo '<urn:example:blue> <urn:example:by> <urn:example:miles> .' | gzip > music.ttl.gz
