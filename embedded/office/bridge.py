"""Starts LibreOffice, and relays UNO calls to it: one JSON request a line in, one JSON answer a line out.

It decides nothing. Its caller names each call, and gets UNO objects back as numbered references.

This file runs twice. As a program it starts LibreOffice, and has that load it as a component, which answers the requests.
From outside, each new object would cost a dozen round trips in which Python asks what it can do.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time

import uno
import unohelper
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException
from com.sun.star.task import XJob

RELAY = "convertd.Relay"

objects = {}


def decode(value):
    if isinstance(value, list):
        return tuple(decode(item) for item in value)
    if not isinstance(value, dict):
        return value
    if "ref" in value:
        return objects[value["ref"]]
    if "properties" in value:
        items = value["properties"].items()
        return uno.Any(
            "[]com.sun.star.beans.PropertyValue",
            tuple(PropertyValue(Name=name, Value=decode(item)) for name, item in items),
        )
    if "enum" in value:
        return uno.Enum(value["enum"], value["value"])
    if "struct" in value:
        return uno.createUnoStruct(value["struct"], **{name: decode(item) for name, item in value["fields"].items()})
    return uno.Any(value["type"], decode(value["value"]))


def encode(value):
    if isinstance(value, float) and value - value != 0:
        return None
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    if isinstance(value, (uno.Enum, uno.Char)):
        return value.value
    if isinstance(value, (uno.ByteSequence, uno.Type)):
        return None
    if hasattr(value, "__pyunostruct__"):
        return {name: encode(getattr(value, name)) for name in dir(value.value)}
    objects[len(objects)] = value
    return {"ref": len(objects) - 1}


def perform(request):
    if "forget" in request:
        for ref in range(request["forget"], len(objects)):
            del objects[ref]
        return None
    target = objects[request["target"]]
    if "get" in request:
        return getattr(target, request["get"])
    if "set" in request:
        return setattr(target, request["set"], decode(request["value"]))
    result = uno.invoke(target, request["call"], decode(request["args"]))
    if "distinct" in request:
        return "".join(dict.fromkeys(result))[: request["distinct"]]
    return result


def serve(context, channel):
    objects[0] = context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
    objects[1] = context.ServiceManager
    objects[2] = objects[1].createInstance("com.sun.star.ucb.SimpleFileAccess")
    for descriptor in channel:
        os.set_inheritable(descriptor, False)
    answers = open(channel[1], "w", encoding="utf-8")
    for line in open(channel[0], "rb"):
        try:
            result = {"value": encode(perform(json.loads(line)))}
        except DisposedException:
            raise
        except Exception as error:
            result = {"exception": type(error).__name__, "message": str(error)}
        print(json.dumps({"result": result}), file=answers, flush=True)


class Relay(unohelper.Base, XJob):
    def __init__(self, context, *channel):
        self.context = context
        self.channel = channel

    def execute(self, _arguments):
        # Python ignores this signal, so a result that is too large would be cut off and not end LibreOffice.
        # Its own signal module works only on the thread that started it.
        ctypes.CDLL(None).signal(signal.SIGXFSZ, None)
        serve(self.context, self.channel)


# LibreOffice's loader looks for this name.
g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(Relay, RELAY, ())


def connect(command, channel):
    pipe = f"pipe,name=convertd-{os.urandom(8).hex()}"
    accepting = [*command, f"--accept={pipe};urp"]
    office = subprocess.Popen(accepting, stdin=subprocess.DEVNULL, stdout=sys.stderr, pass_fds=channel)
    # The bridge ends with LibreOffice, even in the middle of a call, so that its caller sees the crash.
    threading.Thread(target=lambda: os._exit(office.wait() or 1), daemon=True).start()
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    while True:
        try:
            return resolver.resolve(f"uno:{pipe};urp;StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.02)


def main():
    channel = (os.dup(sys.stdin.fileno()), os.dup(sys.stdout.fileno()))
    context = connect(sys.argv[1:], channel)
    loader = context.ServiceManager.createInstanceWithContext("com.sun.star.loader.Python", context)
    factory = loader.activate(RELAY, "", uno.systemPathToFileUrl(__file__), None)
    try:
        factory.createInstanceWithArgumentsAndContext(channel, context).execute(())
    except DisposedException:
        # LibreOffice is probably ending, and its exit code says why.
        time.sleep(1)
        raise


if __name__ == "__main__":
    main()
