import redis

CLIENTS = 2
STOCK = 1


def setup(r):
    r.set("stock", STOCK)


def client(r, me):
    if int(r.get("stock")) > 0:
        r.decr("stock")
        return "bought"
    return "sold out"


def check(r, results):
    sold = list(results.values()).count("bought")
    assert sold <= STOCK, "oversold"
    assert sold == min(STOCK, CLIENTS), "a buyer was sent away"
    assert int(r.get("stock")) == STOCK - sold, "the stock is off"
