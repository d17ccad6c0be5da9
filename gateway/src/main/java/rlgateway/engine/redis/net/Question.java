package rlgateway.engine.redis.net;

import io.vertx.core.Promise;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import org.jspecify.annotations.Nullable;

/** One command off the request path, answered through a future. A nil reply completes it with null. */
record Question(Request request, Promise<Response> answer) implements Exchange {
    Question(Request request) {
        this(request, Promise.promise());
    }

    @Override
    public void writeTo(Connection connection) {
        connection.write(request, this);
    }

    @Override
    public void answered(@Nullable Response reply) {
        answer.complete(reply);
    }

    @Override
    public void failed(Fault fault) {
        answer.fail(fault);
    }
}
