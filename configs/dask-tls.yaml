# Dask's own configuration, for a scheduler and workers that you start yourself. docs/clusters.md has the commands.
# Every process must find the key in tls/ under its working directory. Other users of the machine cannot read the key,
# so they cannot connect.
distributed:
  comm:
    default-scheme: tls
    require-encryption: true
    tls:
      ca-file: tls/cert.pem
      scheduler: {cert: tls/cert.pem, key: tls/key.pem}
      worker: {cert: tls/cert.pem, key: tls/key.pem}
      client: {cert: tls/cert.pem, key: tls/key.pem}
