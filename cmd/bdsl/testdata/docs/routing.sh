mkdir -p CORPUS/routing
for i in $(seq 20); do
	echo '{"id": "'"$i"'", "source": "exam", "group": "'"$i"'", "prompt": "What is 1 + '"$i"'?",' \
		'"models": {"small": {"correct": false, "cost": 0.003}, "large": {"correct": true, "cost": 0.02}}}'
done | gzip >CORPUS/routing/routellm-exam.jsonl.gz
