package rlgateway.responder;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import org.junit.jupiter.api.AfterEach;
import rlgateway.client.Bucket;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.Request;
import rlgateway.client.RequestPolicy;
import rlgateway.client.Result;

/** For tests of the client against the responder, over real UDP and DNS sockets. */
abstract class ClientFixture {
    /** Long enough for an answer on a busy machine. */
    static final RequestPolicy PATIENT = RequestPolicy.standard(Duration.ofMillis(650));

    static final Request ONE_TOKEN =
            Request.of(Bucket.of("plenty", 1_000_000, Duration.ofHours(1)).tokens(1));

    private final ArrayDeque<AutoCloseable> open = new ArrayDeque<>();

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : open) {
            resource.close();
        }
    }

    static RatelimitlyClient.Builder clientOf(Responder responder) {
        return RatelimitlyClient.builder(responder.key())
                .tenant(responder.tenant())
                .resolver(responder.dns().resolverSettings().withTimeout(Duration.ofSeconds(10)))
                .policy(PATIENT);
    }

    static void assertFails(RatelimitlyClient client, Result.Cause cause) {
        assertThat(client.request(ONE_TOKEN).join())
                .isInstanceOfSatisfying(
                        Result.Failed.class,
                        failed -> assertThat(failed.cause()).isEqualTo(cause));
    }

    static void assertGrants(RatelimitlyClient client) {
        assertThat(client.request(ONE_TOKEN).join()).isInstanceOf(Result.Granted.class);
    }
}
