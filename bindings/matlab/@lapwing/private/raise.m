function raise(name, kind, varargin)
% Raises the gateway's notice, whose kind is 'error' or 'warning'. Identifiers and messages follow in pairs.
  for i = 1:2:numel(varargin)
    feval(kind, varargin{i}, 'lapwing.%s: %s', name, varargin{i + 1});
  end
end
