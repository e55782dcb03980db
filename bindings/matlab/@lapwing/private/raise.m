function raise(name, kind, identifier, message)
% Raises the gateway's notice, whose kind is 'error' or 'warning'.
  feval(kind, identifier, 'lapwing.%s: %s', name, message);
end
