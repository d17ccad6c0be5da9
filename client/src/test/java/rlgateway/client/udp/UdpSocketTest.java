package rlgateway.client.udp;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoop;
import io.netty.channel.socket.DatagramChannel;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.internal.ContextInternal;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs on NIO, and on the native transport where there is one. */
class UdpSocketTest implements SteeredSocket.Owner {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final int BURST = 150;

    private final List<Integer> readsPerTurn = new CopyOnWriteArrayList<>();
    private final CountDownLatch unread = new CountDownLatch(BURST);
    private Vertx vertx;
    private EventLoop loop;
    private DatagramChannel channel;
    private UdpSocket socket;
    private int readThisTurn;

    private void open(boolean nativeTransport) throws InterruptedException {
        vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setPreferNativeTransport(nativeTransport));
        var context = (ContextInternal) vertx.getOrCreateContext();
        loop = context.nettyEventLoop();
        channel = context.owner().transport().datagramChannelFactory().newChannel();
        socket = new UdpSocket(channel, this, new SocketEvents() {});
        assertThat(loop.register(channel).await().isSuccess()).isTrue();
        assertThat(channel.bind(new InetSocketAddress(LOOPBACK, 0)).await().isSuccess())
                .isTrue();
    }

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsAtMost64DatagramsInATurn(boolean nativeTransport) throws Exception {
        open(nativeTransport);
        try (var peer = new DatagramSocket(0, LOOPBACK)) {
            // Sent from the loop itself, so that all are waiting when it next reads.
            loop.submit(() -> {
                        for (int i = 0; i < BURST; i++) {
                            peer.send(new DatagramPacket(new byte[8], 8, channel.localAddress()));
                        }
                        return null;
                    })
                    .get();
            assertThat(unread.await(30, SECONDS)).isTrue();
        }
        loop.submit(() -> {}).get();
        assertThat(readsPerTurn).hasSizeGreaterThanOrEqualTo(3).allMatch(reads -> reads <= 64);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTurnsDatagramsArriveWholeAndApartThoughOneAddressFails(boolean nativeTransport) throws Exception {
        open(nativeTransport);
        var failures = new CountDownLatch(100);
        try (var peer = new DatagramSocket(0, LOOPBACK)) {
            peer.setSoTimeout(30_000);
            var expected = new ArrayList<String>();
            loop.submit(() -> {
                        for (int i = 0; i < 100; i++) {
                            var datagram = new byte[i % 3 == 0 ? 140 : 112];
                            datagram[0] = (byte) i;
                            expected.add(i + ":" + datagram.length);
                            socket.send(datagram, (InetSocketAddress) peer.getLocalSocketAddress(), null);
                            // The kernel refuses port 0.
                            socket.send(datagram, new InetSocketAddress(LOOPBACK, 0), cause -> failures.countDown());
                        }
                    })
                    .get();
            var arrived = new ArrayList<String>();
            while (arrived.size() < 100) {
                var packet = new DatagramPacket(new byte[2000], 2000);
                peer.receive(packet);
                arrived.add(packet.getData()[0] + ":" + packet.getLength());
            }
            assertThat(arrived).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(failures.await(30, SECONDS)).isTrue();
        }
    }

    @Override
    public void received(byte[] datagram, int length, Link on) {
        if (readThisTurn++ == 0) {
            loop.execute(() -> {
                readsPerTurn.add(readThisTurn);
                readThisTurn = 0;
            });
        }
        unread.countDown();
    }

    @Override
    public boolean awaitsAnswerOn(Link link) {
        return false;
    }
}
