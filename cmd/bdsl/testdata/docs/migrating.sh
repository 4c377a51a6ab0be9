mkdir ~/.credence-pi
cat >~/.credence-pi/observations.jsonl <<'LOG'
{"schema":"credence-pi/v1","received_at":"2026-03-02T07:13:02Z","event":{"event_type":"tool-proposed","event_id":"a","features":{"tool-name":"exec"}}}
{"schema":"credence-pi/v1","received_at":"2026-03-02T07:13:03Z","event":{"event_type":"user-responded","event_id":"b","in_response_to":"a","response":"no"}}
LOG
