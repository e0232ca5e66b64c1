<BIF>
  <NETWORK>
    <NAME>R & D</NAME>
  </NETWORK>
</BIF>
