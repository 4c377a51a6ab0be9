vim.filetype.add({ extension = { bdsl = "bdsl" } })
