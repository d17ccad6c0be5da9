package rlgateway.engine.redis;

import static rlgateway.testing.Await.until;

import java.util.ArrayList;
import java.util.List;

/** Three primaries with a third of the slots each, and a replica of the first. */
public final class RedisCluster implements AutoCloseable {
    private static final int[] FIRST_SLOTS = {0, 5461, 10923, 16384};

    private final List<RedisServer> nodes = new ArrayList<>();

    public RedisCluster(int nodeTimeoutMillis) {
        var busPorts = new ArrayList<Integer>();
        for (int at = 0; at < 4; at++) {
            busPorts.add(RedisServer.freePort());
            RedisServer node = RedisServer.start(
                    "cluster-enabled yes",
                    "cluster-port " + busPorts.get(at),
                    "cluster-node-timeout " + nodeTimeoutMillis,
                    "cluster-replica-validity-factor 0",
                    "cluster-allow-replica-migration no");
            node.call("CLUSTER", "SET-CONFIG-EPOCH", at + 1);
            if (at < 3) {
                node.call("CLUSTER", "ADDSLOTSRANGE", FIRST_SLOTS[at], FIRST_SLOTS[at + 1] - 1);
            }
            for (int earlier = 0; earlier < at; earlier++) {
                node.call("CLUSTER", "MEET", "127.0.0.1", node(earlier).port(), busPorts.get(earlier));
            }
            nodes.add(node);
        }
        until("the replica to join", () -> "OK".equals(node(3).call("CLUSTER", "REPLICATE", id(0))));
        until("the cluster to form", () -> nodes.stream().allMatch(RedisCluster::seesAll));
        until(
                "the replica to catch up",
                () -> node(3).info("master_link_status").equals("up"));
    }

    public RedisServer node(int index) {
        return nodes.get(index);
    }

    public String id(int index) {
        return (String) node(index).call("CLUSTER", "MYID");
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }

    private static boolean seesAll(RedisServer node) {
        return node.call("CLUSTER", "INFO").toString().contains("cluster_state:ok")
                && node.call("CLUSTER", "NODES").toString().contains("slave");
    }
}
