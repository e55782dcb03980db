% A device that was asked for by name, with no room for any workspace.

%!error id=lapwing:outOfMemory lapwing.solve(magic(3), [1; 2; 3])
%!error id=lapwing:outOfMemory lapwing.svd(magic(3))
%!error id=lapwing:outOfMemory lapwing.solve(cat(3, magic(3), eye(3)), [1; 2; 3])
