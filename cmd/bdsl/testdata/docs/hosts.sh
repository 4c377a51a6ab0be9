mkdir ~/.claude
bdsl decide <<<'{"session": "s", "id": "1", "tool": "Bash", "input": {"command": "npm publish"}, "cwd": "'"$PWD"'", "cannot_ask": true}'
