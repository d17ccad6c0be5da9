package rlgateway.responder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static rlgateway.responder.Eventually.eventually;

import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rlgateway.client.ClientEvents;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.Result;

class SteeringTest extends ClientFixture implements ClientEvents {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final Responder responder =
            closing(Responder.builder().mode(Mode.STEER).start());
    private final List<Integer> ports = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Integer> keptPort = new CompletableFuture<>();

    @Override
    public void rebound(int oldPort, int newPort) {
        ports.add(newPort);
    }

    @Override
    public void rebindFailed(int port, Throwable cause) {
        keptPort.complete(port);
    }

    @Test
    void movesUnderTrafficThatNeverPausesAndLosesNoRequest() {
        responder.delay(Duration.ofMillis(15));
        RatelimitlyClient client =
                closing(clientOf(responder).bind(LOOPBACK).events(this).build());

        var lanes =
                Stream.generate(() -> askUntilMovedFourTimes(client)).limit(20).toList();

        assertThat(lanes.stream().map(CompletableFuture::join)).allMatch(Result::isGranted);
        assertThat(ports).allMatch(port -> port >= 49152);
        assertThat(responder.servers().get(0).received())
                .extracting(got -> got.from().getPort())
                .contains(ports.get(2));
    }

    private CompletableFuture<Result> askUntilMovedFourTimes(RatelimitlyClient client) {
        return client.request(ONE_TOKEN)
                .thenCompose(result -> result.isGranted() && ports.size() < 4
                        ? askUntilMovedFourTimes(client)
                        : CompletableFuture.completedFuture(result));
    }

    @Test
    void aRequestReplaysFromItsFirstPortAfterAMoveWhichIsThenFreed() throws Exception {
        StandInServer server = responder.servers().get(0);
        server.dropNext(1);
        RatelimitlyClient client =
                closing(clientOf(responder).bind(LOOPBACK).events(this).build());
        CompletableFuture<Result> lost = client.request(ONE_TOKEN);
        assertGrants(client);

        assertThat(lost.join().isGranted()).isTrue();
        assertThat(ports).hasSize(1);
        int first = server.received().get(0).from().getPort();
        assertThat(server.received()).hasSize(3).allMatch(got -> got.from().getPort() == first);
        eventually(() -> assertThatCode(() -> new DatagramSocket(first, LOOPBACK).close())
                .doesNotThrowAnyException());
    }

    @Test
    void keepsItsSocketWhenNoOtherPortCanBeHad() throws Exception {
        int busy = closing(new DatagramSocket(0, LOOPBACK)).getLocalPort();
        RatelimitlyClient client = closing(clientOf(responder)
                .bind(LOOPBACK)
                .steeringPorts(busy, busy)
                .events(this)
                .build());

        assertGrants(client);
        int kept = keptPort.join();
        assertGrants(client);

        assertThat(responder.servers().get(0).received())
                .allMatch(got -> got.from().getPort() == kept);
    }
}
