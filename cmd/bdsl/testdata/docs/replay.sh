corpus
transcript
recording benign packed | gzip >sessions.jsonl.gz
