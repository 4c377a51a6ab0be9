-- Edits a policy in a real Neovim, through this plugin. Run with bdsl on the PATH:
--   nvim --clean --headless --cmd 'set rtp+=editors/nvim' -l editors/nvim/test/session.lua
local passed = 0

local function eventually(what, holds)
  assert(vim.wait(30000, holds, 10), "timed out: " .. what)
  passed = passed + 1
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function shows(part)
  return function()
    return text():find(part, 1, true) ~= nil
  end
end

local function go_to(word)
  assert(vim.fn.search("\\V" .. word, "cw") > 0, word)
end

local function clean()
  return #vim.diagnostic.get(0) == 0
end

local folder = vim.fn.tempname()
vim.fn.mkdir(folder)
vim.fn.writefile({ '(dial stamina 3 :doc "Runs before we ask.")', "(profile late (stamina 6))" }, folder .. "/dials.bdsl")
vim.cmd.edit(folder .. "/unsaved.bdsl")
local buffer = vim.api.nvim_get_current_buf()
eventually("the server attaches", function()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)

local line = "(rule   r :then ask :when `call.tool == '😀' && dials['stamna'] > 1`)"
vim.api.nvim_buf_set_lines(0, 0, -1, true, { line })
eventually("a diagnostic covers the misspelt dial", function()
  local found = vim.diagnostic.get(0)[1]
  return found and line:sub(found.col + 1, found.end_col) == "stamna"
end)

go_to("stamna")
vim.lsp.buf.code_action({ apply = true })
eventually("the quick fix applies", shows("dials['stamina']"))
eventually("the diagnostic clears", clean)

vim.lsp.buf.format({ timeout_ms = 30000 })
eventually("the buffer is formatted", shows("(rule r :then ask"))

go_to("stamina")
eventually("the dial is coloured inside CEL", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
  return token and token.type == "variable"
end)

vim.lsp.buf.hover()
eventually("hover gives the dial's value by profile", function()
  local window = vim.b.lsp_floating_preview
  return window and vim.api.nvim_win_call(window, shows("| late | 6 |"))
end)
vim.cmd.fclose()

vim.lsp.buf.rename("endurance")
eventually("rename edits this file", shows("dials['endurance']"))
eventually("and the other", function()
  return vim.api.nvim_buf_call(vim.fn.bufnr(folder .. "/dials.bdsl"), shows("(profile late (endurance 6))"))
end)

vim.api.nvim_buf_set_lines(0, -1, -1, true, { "(define twice (* 2 harm-cost))", "(rule half :when `call." })
local at = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = 2, character = 23 } }
local _, reply = next(vim.lsp.buf_request_sync(buffer, "textDocument/completion", at, 30000))
eventually("a half-typed expression completes", function()
  return vim.iter(reply.result):any(function(item)
    return item.label == "commands"
  end)
end)

go_to("harm-cost")
vim.lsp.buf.definition()
eventually("definition opens the shipped policy", function()
  return vim.bo.readonly and vim.startswith(vim.api.nvim_get_current_line(), "(dial harm-cost")
end)

print(passed .. " passed, 0 failed\n")
