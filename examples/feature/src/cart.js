export function addItem(cart, item) {
  return [...cart, item];
}

export function total(cart) {
  return cart.reduce((sum, item) => sum + item.price * item.quantity, 0);
}
