import redis

CLIENTS = 2
BALANCE = 50


def setup(r):
    r.mset({"cash": BALANCE, "card": BALANCE})


def client(r, me):
    mine = "cash" if me == "A" else "card"
    with r.pipeline() as pipe:
        while True:
            try:
                pipe.watch(mine)
                if sum(map(int, pipe.mget("cash", "card"))) < 80:
                    return 0
                pipe.multi()
                pipe.decrby(mine, 80)
                pipe.execute()
                return 80
            except redis.WatchError:
                continue


def check(r, results):
    cash, card = map(int, r.mget("cash", "card"))
    paid = sum(results.values())
    assert cash + card >= 0, "overdrawn"
    assert paid == 80 * min(CLIENTS, 2 * BALANCE // 80), "wrong refusal"
    assert cash == BALANCE - results["A"], "cash is off"
    assert cash + card == 2 * BALANCE - paid, "card is off"
