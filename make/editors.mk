.PHONY: vsix

vsix: editors/vscode/node_modules ## Package the VS Code extension as editors/vscode/bdsl.vsix
	cd editors/vscode && npm run package

editors/vscode/node_modules: editors/vscode/package-lock.json
	cd editors/vscode && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# The type check reads the language client's declarations.
lint-js: editors/vscode/node_modules
