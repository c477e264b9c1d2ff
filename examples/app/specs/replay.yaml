version: 1
name: helpdesk
probes:
  - name: requests
    requests_file: ../requests.jsonl
    entry_pass_rate: 90%
    assert:
      - tool is none or arguments.number is startingwith('ORD-')
