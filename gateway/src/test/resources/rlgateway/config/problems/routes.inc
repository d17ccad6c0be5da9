listen = "127.0.0.1:1"
locations = [ { path = "/a", respond {} } ]
