// The time control.
export function showClocks(apply) {}
