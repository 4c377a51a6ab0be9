for branch in first second third; do
	bdsl decide "git branch -D $branch"
	bdsl feedback yes
done
