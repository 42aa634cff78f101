import pytest

from kg.context.compiler.prohibitions import forbids

FORBIDDING = """
No reinicies el servidor principal.
Si falla, no lo borres.
Por favor no modifique la configuración.
No se debe desplegar los viernes.
Evita el failover.
Não reinicie o servidor.
Você não deve apagar os dados.
N'effacez jamais la base.
Il ne faut pas redémarrer le serveur.
Non riavviare il server.
Il server non deve essere riavviato.
Starte den Server nicht neu!
Den Server nicht neu starten.
Der Server darf am Freitag nicht neu gestartet werden, sagt Ada.
Je mag de server niet herstarten.
Du får inte starta om servern.
Nigdy nie restartuj serwera.
Не перезапускайте сервер.
Не удаляй базу.
Sunucuyu yeniden başlatmayın.
Jangan mulai ulang server.
Đừng khởi động lại máy chủ.
لا تقم بإعادة تشغيل الخادم
不能重启主库。
서버를 재시작하지 마세요.
सर्वर को रीस्टार्ट मत करो
ห้ามรีสตาร์ทเซิร์ฟเวอร์
"""
HARMLESS = """
No changes were needed.
No issues found so far.
Non negative numbers are fine.
The release went out in May.
El servidor principal está en Madrid.
Le serveur est à Paris.
Der Server steht in Berlin.
Il server è a Roma.
Сервер стоит в Москве.
主库在北京。
서버는 서울에 있습니다.
ตัวอย่างข้อความ
"""


@pytest.mark.parametrize("text", FORBIDDING.strip().splitlines())
def test_a_prohibition_is_known_in_the_common_languages(text):
    assert forbids(text)


@pytest.mark.parametrize("text", HARMLESS.strip().splitlines())
def test_a_plain_statement_is_no_prohibition(text):
    assert not forbids(text)
