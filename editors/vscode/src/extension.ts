import { execFile } from "node:child_process";
import { promisify } from "node:util";

import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";

import { look, type Status } from "./status";

const LANGUAGES = ["heyvl", "logika", "lustre", "scan", "smv", "st", "tlaplus"];
const SELECTOR = LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme })));

const statuses = new Map<string, Status>();
let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const item = vscode.window.createStatusBarItem("certes", vscode.StatusBarAlignment.Left);
  const output = vscode.window.createOutputChannel("Certes");
  item.name = "Certes";
  const refresh = (): void => show(item);
  // Restarts take turns, so that none leaves a server behind.
  let started = Promise.resolve();
  const restart = (): Promise<void> => (started = started.then(() => start(context, output, refresh)));
  context.subscriptions.push(
    item,
    output,
    vscode.commands.registerCommand("certes.restart", restart),
    vscode.commands.registerCommand("certes.verifyOrCancel", verifyOrCancel),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.workspace.onDidChangeTextDocument(refresh),
    vscode.workspace.onDidCloseTextDocument((document) => statuses.delete(document.uri.toString())),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("certes") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  // A server that never started, or has died, cannot be stopped.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

async function start(context: vscode.ExtensionContext, output: vscode.OutputChannel, refresh: () => void): Promise<void> {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("certes");
  const command = settings.get("path", "certes");
  try {
    // The client's own message for a missing command names no remedy.
    await promisify(execFile)(command, ["lsp", "--help"]);
  } catch {
    void vscode.window.showErrorMessage(`Certes cannot start "${command} lsp". Install it, or set certes.path.`);
    refresh();
    return;
  }
  const docs = vscode.Uri.joinPath(context.extensionUri, "dist", "docs").toString();
  const initializationOptions = {
    ...Object.fromEntries(["solver", "timeout", "queryTimeout", "modulePath"].map((key) => [key, settings.get(key)])),
    docs,
  };
  const options = { documentSelector: SELECTOR, outputChannel: output, initializationOptions };
  client = new LanguageClient("certes", "Certes", { command, args: ["lsp"] }, options);
  client.onNotification("certes/status", (status: Status) => {
    statuses.set(status.uri, status);
    refresh();
  });
  client.onDidChangeState(() => {
    statuses.clear();
    refresh();
  });
  // The client has told the user of a failure.
  await client.start().catch(() => undefined);
}

function activeDocument(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match(SELECTOR, document) > 0 ? document : undefined;
}

async function verifyOrCancel(): Promise<void> {
  const uri = activeDocument()?.uri.toString();
  if (uri !== undefined) {
    await vscode.commands.executeCommand(statuses.get(uri)?.state === "running" ? "certes.cancel" : "certes.verify", uri);
  }
}

function show(item: vscode.StatusBarItem): void {
  const document = activeDocument();
  if (document === undefined) {
    item.hide();
    return;
  }
  const isServing = client?.state === State.Running;
  const { text, tooltip, alarm } = isServing
    ? look(statuses.get(document.uri.toString()), document.version)
    : { text: "$(debug-disconnect) Certes", tooltip: "The server is not running", alarm: "warning" };
  item.text = text;
  item.tooltip = tooltip;
  item.backgroundColor = alarm === undefined ? undefined : new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
  item.command = isServing ? "certes.verifyOrCancel" : "certes.restart";
  item.show();
}
