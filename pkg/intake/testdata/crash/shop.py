"""Crashes in the way that its first argument names, on the data in its second."""
import json
import logging
import sys
import threading
import traceback

how, data = sys.argv[1:]


def price(name):
    if how == "stock":
        return {"tea": 1}[name]
    return {}[name]


def wrapped(work):
    try:
        work(data)
    except Exception as e:
        raise RuntimeError("failed\nfor " + data) from e


def ping():
    pong()


def pong():
    ping()


if how in ("price", "stock"):
    price(data)
elif how == "chained":
    wrapped(price)
elif how == "library":
    wrapped(json.loads)
elif how == "overflow":
    sys.setrecursionlimit(100 + len(data))
    ping()
elif how == "thread":
    threading.Thread(target=price, args=[data]).start()
elif how == "logged":
    try:
        int(data)
    except ValueError:
        logging.exception("request failed")
elif how == "group":
    try:
        1 / 0
    except ZeroDivisionError as e:
        failed = e
    raise ExceptionGroup(data, [failed])
elif how == "harmless":
    traceback.print_stack()
