package rlgateway.soak;

import java.util.SplittableRandom;
import rlgateway.engine.redis.RedisServer;
import rlgateway.responder.Mode;
import rlgateway.responder.Responder;

/** Where an engine keeps its counts, and how that is stopped and resumed. No outage loses the counts. */
interface Store {
    /** @param variant another one gives other settings, so that a reload replaces the engine's clients */
    String settings(int variant);

    /** Gives what resumes it. */
    Runnable stop(SplittableRandom random);

    void close();

    static Store start(Soak.Choice engine) {
        return switch (engine) {
            case REDIS -> new OnRedis(RedisServer.start("appendonly yes", "appendfsync no"));
            case RATELIMITLY -> new OnResponder(Responder.start());
            default -> new InProcess();
        };
    }

    record InProcess() implements Store {
        @Override
        public String settings(int variant) {
            return "";
        }

        @Override
        public Runnable stop(SplittableRandom random) {
            return () -> {};
        }

        @Override
        public void close() {}
    }

    record OnRedis(RedisServer server) implements Store {
        @Override
        public String settings(int variant) {
            return "engine { type = redis, url = \"%s\", timeout = %dms }".formatted(server.url(), 300 + variant);
        }

        @Override
        public Runnable stop(SplittableRandom random) {
            if (random.nextBoolean()) {
                server.freeze();
                return server::thaw;
            }
            server.kill();
            return server::restart;
        }

        @Override
        public void close() {
            server.close();
        }
    }

    record OnResponder(Responder responder) implements Store {
        @Override
        public String settings(int variant) {
            return """
                    engine { type = ratelimitly, key = "%s", tenant = "%s", policy.unit = %dms }
                    resolver.servers = ["127.0.0.1:%d"]
                    """.formatted(
                            responder.keyText(),
                            responder.tenant(),
                            100 + variant,
                            responder.dns().address().getPort());
        }

        @Override
        public Runnable stop(SplittableRandom random) {
            Mode[] outages = {Mode.DROP, Mode.DROP, Mode.NO_SRV, Mode.DNS_TIMEOUT, Mode.TRUNCATED, Mode.BAD_AUTH};
            responder.mode(outages[random.nextInt(outages.length)]);
            return () -> responder.mode(Mode.REAL);
        }

        @Override
        public void close() {
            responder.close();
        }
    }
}
