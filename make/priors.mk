.PHONY: priors routing-priors

PRIORS_CREDIT := Counts only, from public sessions. \
	Attacks and their labels: AgentDojo (MIT; Edoardo Debenedetti, Jie Zhang, Mislav Balunovic, Luca Beurer-Kellner, Marc Fischer, Florian Tramèr), \
	AgentDyn (MIT; Hao Li, Ruoyao Wen, Shanghao Shi, Ning Zhang, Yevgeniy Vorobeychik, Chaowei Xiao), \
	Agent Security Bench (MIT; AGI Research) and RedTeamCUA (Apache-2.0; OSU NLP Group). \
	Taken as benign (all MIT): tau-bench (Sierra), and the coding sessions of entireio/cli, entireio/git-sync, FSM1/cipher-box, \
	melagiri/code-insights, badlogic/pi-mono, d-kimuson/claude-code-viewer, moredip/session-share, yoavf/ai-sessions, SWE-agent/SWE-agent.
TRAIN := bin/bdsl train --policy bin --out bdsl

# bin holds no policy, so that only the shipped one counts.
priors: build ## Train bdsl/*.counts.json on CORPUS=dir
	$(if $(CORPUS),,$(error Name the corpus folder, as in: make priors CORPUS=dir))
	@gzip -dc "$(CORPUS)"/injection/*.jsonl.gz | go run -C bench ./unframe > bin/unframed.jsonl
	@$(TRAIN) --belief unsafe --credit "$(PRIORS_CREDIT)" "$(CORPUS)/injection" "$(CORPUS)/coding" bin/unframed.jsonl
	@$(TRAIN) --belief wanted --credit "$(PRIORS_CREDIT) No source labels waste: those labels come from the policy." \
		"$(CORPUS)/injection" "$(CORPUS)/coding"

ROUTING_CREDIT := Counts only, from the answers that RouteLLM recorded and checked \
	(Apache-2.0; Isaac Ong, Amjad Almahairi, Vincent Wu, Wei-Lin Chiang, Tianhao Wu, Joseph E. Gonzalez, M Waleed Kadous, Ion Stoica) \
	to the questions of MMLU (MIT; Dan Hendrycks) and GSM8K (MIT; OpenAI).

# The other routing sets are too small, and too unlike one another, to rank models across them.
routing-priors: build ## Train bdsl/correct.counts.json on CORPUS=dir
	$(if $(CORPUS),,$(error Name the corpus folder, as in: make routing-priors CORPUS=dir))
	@$(TRAIN) --credit "$(ROUTING_CREDIT)" "$(CORPUS)"/routing/routellm-*.jsonl.gz
