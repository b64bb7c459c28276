import redis

CLIENTS = 2
START = 100


def setup(r):
    r.set("score:ann", START)
    r.zadd("board", {"ann": START})


def client(r, me):
    while True:
        try:
            r.watch("score:ann")
            score = int(r.get("score:ann")) + 15
            pipe = r.pipeline()
            pipe.set("score:ann", score)
            pipe.zadd("board", {"ann": score})
            pipe.execute()
            return score
        except redis.WatchError:
            continue


def check(r, results):
    totals = [START + 15 * n for n in range(1, CLIENTS + 1)]
    assert int(r.get("score:ann")) == totals[-1], "an update was lost"
    assert r.zscore("board", "ann") == totals[-1], "the board is off"
    assert sorted(results.values()) == totals, "wrong total returned"
