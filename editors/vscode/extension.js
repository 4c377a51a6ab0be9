// Starts `bdsl lsp` for BDSL files. Every feature is the server's.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  const command = vscode.workspace.getConfiguration("bdsl").get("path", "bdsl");
  client = new LanguageClient(
    "bdsl",
    "BDSL",
    { command, args: ["lsp"] },
    {
      documentSelector: [
        { language: "bdsl", scheme: "file" },
        { language: "bdsl", scheme: "untitled" },
      ],
      synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/*.{bdsl,counts.json}") },
    },
  );
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
