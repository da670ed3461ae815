// Whose page this is. The server decides what each may see: this only spares a labeller the owner's controls.

export const isOwner = document.body.dataset.role === "owner";
