function [X, varargout] = solve(A, B, varargin)
%SOLVE Solve A*X = B, as A \ B does, on a GPU or the CPU.
%   X = lapwing.solve(A, B) takes full matrices, single or double, real or
%   complex. X is single if A or B is.
%
%   A square A is solved by LU, or by substitution if it is triangular. A
%   tall A gives the least squares solution, and a wide A the solution of
%   least norm. A scalar A divides B.
%
%   A singular or nearly singular A warns as backslash does. An A of any
%   shape whose rank is deficient, to working precision, gives a warning and
%   the least squares solution of least norm. NaN or Inf is an error, unless
%   A is a scalar.
%
%   See also mldivide, lapwing.use, lapwing.route.

  % The gateway gets the first try, since Octave takes a tenth as long for the checks below as a GPU for a solve.
  % Complex operands wait for them: Octave 7 overruns its heap as it expands a complex diagonal matrix for a MEX
  % function.
  if nargin == 2 && nargout <= 1 && isreal(A) && isreal(B)
    [X, notice] = gateway('solve', A, B);
    if ~isempty(notice)
      raise('solve', notice{:});
    end
    X = X{1};
    if ~isempty(X)
      return
    end
  end

  check_counts('solve', nargin == 2 && nargout <= 1, 'X = lapwing.solve(A, B)');
  A = operand('solve', 'A', A);
  B = operand('solve', 'B', B);
  if size(A, 1) ~= size(B, 1) && ~isscalar(A)
    error('lapwing:dimensions', 'lapwing.solve: A has %d rows and B has %d', size(A, 1), size(B, 1));
  end
  if isa(A, 'single') || isa(B, 'single')
    A = single(A);
    B = single(B);
  end

  if isscalar(A)
    X = B / A;
    call('route', 'cpu');
  elseif isempty(A) || isempty(B)
    X = zeros(size(A, 2), size(B, 2), class(A));
    call('route', 'cpu');
  elseif isreal(A) == isreal(B)
    X = call('solve', A, B);
  elseif isreal(B)
    X = call('solve', A, complex(B));
  else
    % A complex copy of A would take four times the work.
    X = call('solve', A, [real(B), imag(B)]);
    X = X(:, 1:end / 2) + 1i * X(:, end / 2 + 1:end);
  end
end
