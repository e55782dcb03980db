function arrays = page_samples(m, n, pages)
% As samples, with pages. PoCL takes seconds to compile each batch kernel, so OpenCL gets real doubles alone.
  arrays = cellfun(@(A) reshape(A, m, n, pages), samples(m, n * pages), 'UniformOutput', false);
  if strncmp(lapwing.use(), 'opencl', 6)
    arrays = arrays(2);
  end
end
