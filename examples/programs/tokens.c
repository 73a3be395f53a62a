// Tokens move between two trays, and a spent one is worth two points.
int main() {
  int total, spent = 0, points = 0;
  assume(total >= 0);
  int left = total;
  while (left > 0) {
    if (unknown()) {
      left--;
      spent++;
      points += 2;
    }
  }
  assert(points == 2 * total);
}
