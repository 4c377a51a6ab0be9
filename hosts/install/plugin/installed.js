// `bdsl install` rewrites this file with the binary's path and the user's folders.
export const binary = "bdsl";
export const policy = "";
export const state = "";
