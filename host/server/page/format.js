// Spells numbers for people.

/** Gives "1 event" or "2,000 events". */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Gives a score to two decimals, without rounding a doubt up to certainty or down to nothing. */
export function spellScore(score) {
  const rounded = score.toFixed(2);
  if (rounded === "1.00" && score < 1) return ">0.99";
  if (rounded === "0.00" && score > 0) return "<0.01";
  return rounded;
}

/** Gives "+1.50" or "−1.50", and no sign to a value that rounds to zero. */
export function signed(value) {
  const size = Math.abs(value).toFixed(2);
  if (size === "0.00") return size;
  return (value < 0 ? "−" : "+") + size;
}
