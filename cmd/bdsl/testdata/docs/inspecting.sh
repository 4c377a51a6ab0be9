transcript
mkdir -p draft ~/.config/bdsl
echo '(define harm-cost 2)' >draft/policy.bdsl
cp "$REPO/examples/review-gate/policy.bdsl" draft/review.bdsl
cp draft/review.bdsl ~/.config/bdsl
echo '{"files": ["a.sql"]}' >change.json
bdsl decide --session S 'docker pull redis:latest'
bdsl decide --session S 'npm publish'
bdsl decide --session S 'docker run nginx:latest'
