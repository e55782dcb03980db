function varargout = call(name, varargin)
% Runs a command of the gateway, and raises its error or warning.
  [varargout, notice] = gateway(name, varargin{:});
  if ~isempty(notice)
    raise(name, notice{:});
  end
end
