belief network "n"
node A { type : discrete [ 2 ] = { "a", "b" }; }
node B { type : discrete [ 2 ] = { "a", "b" }; }
probability ( A | B ) {
  (0) : 0.5, 0.4;
  (1) : 0.5, 0.5;
}
probability ( B | A ) {
  (0) : 0.5, 0.5;
}
