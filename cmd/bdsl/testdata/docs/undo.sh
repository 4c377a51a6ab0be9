commit
mkdir drafts
echo 'A plan' >drafts/plan.md
echo 'A talk' >drafts/talk.md
