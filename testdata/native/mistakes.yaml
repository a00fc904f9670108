berth: 1
applications:
  cache:
    untis: 3
    needs: {memory: "1,5G"}
rules:
  - spread: cahce
