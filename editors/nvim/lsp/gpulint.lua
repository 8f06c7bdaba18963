-- gpulint for Neovim 0.11 and later. Copy this file to ~/.config/nvim/lsp/, or put the folder above
-- it on 'runtimepath', then call vim.lsp.enable('gpulint').

--- The buffer's commands, and the server's commands behind them.
local commands = {
  GpulintKernel = {
    command = 'gpulint.server.showKernel',
    title = 'Show the figures of the kernel under the cursor',
  },
  GpulintAssembly = {
    command = 'gpulint.server.showAssembly',
    title = 'Show the PTX and SASS of the line under the cursor',
  },
  GpulintDoctor = {
    command = 'gpulint.server.doctor',
    title = 'Show why this file is not compiled, and which tools were found',
  },
}

--- Opens a page of the server's beside the source, and not in its place.
---@param params lsp.ShowDocumentParams
---@return lsp.ShowDocumentResult
local function show_beside(_, params)
  local file = vim.fn.fnameescape(vim.uri_to_fname(params.uri))
  local width = math.floor(vim.o.columns / 2)
  vim.cmd('vertical botright pedit! ' .. file)
  vim.cmd(('wincmd P | vertical resize %d | wincmd p'):format(width))
  return { success = true }
end

---@type vim.lsp.Config
return {
  cmd = { 'gpulint', 'server' },
  -- Headers and kernels in Python have no file type of their own; the server ignores the rest.
  filetypes = { 'cuda', 'hip', 'cpp', 'c', 'python' },
  root_markers = { 'gpulint.toml', 'compile_commands.json', '.git' },
  handlers = { ['window/showDocument'] = show_beside },
  on_attach = function(client, buffer)
    for name, command in pairs(commands) do
      vim.api.nvim_buf_create_user_command(buffer, name, function()
        local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
        client:exec_cmd(
          vim.tbl_extend('error', command, { arguments = { place } }),
          { bufnr = buffer }
        )
      end, { desc = command.title })
    end
  end,
}
