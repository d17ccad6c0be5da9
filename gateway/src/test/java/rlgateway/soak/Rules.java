package rlgateway.soak;

import java.util.List;
import java.util.SplittableRandom;

/** The soak's configuration: every kind of rule, in variants that make a reload rebuild one part or another. */
record Rules(Store store, List<Upstream> upstreams) {
    static final int SLOTS = 3;

    /** Requests an hour. Clients ask for far more, so the upstreams' count shows whether the limit held. */
    static final int QUOTA = 100;

    String variant(SplittableRandom random) {
        return store.settings(random.nextInt(4) == 0 ? 1 : 0) + "\n"
                + """
                listen = ["127.0.0.1:0", { address = "127.0.0.1:0", tls = [{ cert = "site.pem", key = "site.key" }] }]
                admin.listen = "127.0.0.1:0"
                workers = 2
                access-log { path = "access.log", format = json }
                upstreams.app {
                  servers = ["http://127.0.0.1:%1$d", "http://127.0.0.1:%2$d"]
                  health { path = "/health", every = 1s }
                  idle-timeout = %4$dms
                }
                upstreams.h2c { servers = ["h2c://127.0.0.1:%3$d"], idle-timeout = %4$dms }
                buckets {
                  per-ip   { key = "$remote_addr", rate = "1000/s" }
                  per-user { key = "$http_x_key", rate = "%5$d/s" }
                  quota    { key = all, rate = "%6$d/h" }
                  slots    { key = all, in-flight = %7$d, scope = %8$s }
                  adaptive { key = all, in-flight = adaptive, scope = local }
                  wait     { key = all, rate = "3/500ms", wait = 500ms, scope = %8$s }
                  settle   { key = "$http_x_key", rate = "50/2s", cost = 5, settle.header = X-Used, scope = %8$s }
                  logins   { key = "$http_x_key", rate = "2/3s", count-status = [401], scope = %8$s }
                  shadow   { key = "$http_x_key", rate = "1/s", shadow = true }
                }
                trackers.app { ttl = 2s, min-samples = 2, max-samples = 4 }
                guards.app-is-fast { tracker = app, threshold = 200ms }
                defaults { upstream = app, buckets = [per-ip], fail = open, response-timeout = 2s }
                locations = [
                  { path = "/open", buckets = [per-user] }
                  { path = "/close", buckets = [per-user], fail = close, fail-status = 503 }
                  { path = "/local", buckets = [per-user], fail = local }
                  { path = "/flood", buckets = [per-user], fail = local }
                  { path = "/quota", buckets = [quota], fail = close }
                  { path = "/slots", buckets = [slots], fail = close }
                  { path = "/adaptive", buckets = [adaptive] }
                  { path = "/wait", buckets = [wait] }
                  { path = "/settle", buckets = [settle] }
                  { path = "/logins", buckets = [logins] }
                  { path = "/shadow", buckets = [shadow] }
                  { path = "/guard", guards = [app-is-fast], reports = [app] }
                  { path = "/h2c", upstream = h2c, reports = [app] }
                  { path = "/free", inherit = false }
                ]
                """.formatted(
                                upstreams.get(0).port(),
                                upstreams.get(1).port(),
                                upstreams.get(2).port(),
                                random.nextBoolean() ? 1000 : 1500,
                                random.nextInt(6, 14),
                                QUOTA,
                                SLOTS,
                                store instanceof Store.OnResponder ? "local" : "engine");
    }
}
