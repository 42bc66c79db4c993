export function add(cart, { name, cents }) {
  const quantity = (cart[name]?.quantity ?? 0) + 1;
  return { ...cart, [name]: { cents, quantity } };
}

export function total(cart) {
  return Object.values(cart).reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
}
