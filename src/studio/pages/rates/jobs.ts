// The bench asks for its jobs by the name of the chain page.
export {};
