-- Starts `bbnc lsp` for .bbn files, with answers shown inline. Needs Neovim 0.11.
vim.filetype.add({ extension = { bbn = "bbn" } })

vim.lsp.config("bbnc", {
  cmd = { "bbnc", "lsp" },
  filetypes = { "bbn" },
  root_markers = { ".git" },
  on_attach = function(client, buffer)
    vim.bo[buffer].commentstring = "# %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    vim.lsp.completion.enable(true, client.id, buffer)
  end,
})
vim.lsp.enable("bbnc")
