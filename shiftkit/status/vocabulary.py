"""The words people use in status files: data only. Phrases are parted by `|` or a line break.

Case, accents, punctuation and emoji do not count. Languages follow one another in the order English, Chinese, Japanese,
Korean, Russian and Ukrainian, German, Portuguese, Spanish, French, Italian, then others.
"""

NEXT = """
next steps|next step|next up|up next|next actions|next action|next tasks|next task|next session|next sessions|next work
what's next|what is next|what next|what to do next|what should happen next|what comes next|do next|do this next
next priorities|next priority|immediate priorities|immediate actions|immediate tasks|next moves|next move|next agent
what you need to do|resume here|resume from|resume point|pick up here|where to pick up|where to resume|how to continue
do this first|continue here|continue from
next time|next shift|next slice|next milestone|next phase|next sprint|next iteration
下一步|下步|接下来|下次|下一阶段|下阶段|续接|后续步骤|后续任务|后续工作|下个会话|下一轮|下一个任务|接手后|明日计划
建议顺序|接下來|下一階段|後續步驟|後續任務|後續工作|下一輪|建議順序
次のステップ|次にやる|次やる|次のアクション|次のタスク
次の作業|次回|次の一手|次にすべき|次のセッション|ネクストアクション
ネクストステップ|次ステップ|次アクション|次の予定|近日対応|次に行う|次に着手|次セッション
다음 단계|다음단계|다음작업|다음 과제|다음 목표|바로 할|이어갈|다음 작업
다음 할 일|다음 할일|다음에 할|다음 세션|다음 액션|다음 스텝|다음 계획|이어서 할|다음 우선순위
следующие шаги|план действий|с чего продолжить|следующей сессии|что делаем дальше|на очереди|ближайшие планы
следующий шаг|что дальше|дальнейшие шаги|следующие задачи|следующая задача|ближайшие шаги|ближайшие задачи
что делать дальше|следующие действия|дальнейшие действия|следующая сессия
следующий этап|наступні кроки|наступний крок|що далі
nächste schritte|nächster schritt|nächsten schritte|naechste schritte|naechster schritt|als nächstes|nächste aufgaben
nächste aufgabe|nächster task|nächste tasks|nächste phase|nächste prioritäten|was kommt als nächstes
nächste session|nächste sitzung|wie geht es weiter|wie es weitergeht|weiteres vorgehen|weitere schritte
próximos passos|próximo passo|próximas etapas|próxima etapa|próximas tarefas|próxima tarefa|próximas ações|próxima ação
próxima sessão|próxima fase|o que vem a seguir|próximas atividades
como continuar|o que fazer a seguir|o que fazer agora|passos seguintes
próximos pasos|próximo paso|siguientes pasos|siguiente paso|próximas tareas|próxima tarea|próxima sesión|qué sigue
próximas acciones|al retomar|pasos siguientes|lo que sigue|siguiente sesión|siguiente tarea
prochaines étapes|prochaine étape|étapes suivantes|étape suivante|prochaines actions|prochaine action|prochaine session
prochaines tâches|prochains pas
prossimi passi|prossimo passo|prossimi step|prossimi passaggi|prossime attività|prossima sessione|prossime azioni
volgende stappen|volgende stap|następne kroki|następny krok|kolejne kroki|co dalej|další kroky|nästa steg|neste steg
næste skridt|seuraavat askeleet|sonraki adımlar|sıradaki adımlar|sonraki adım|langkah selanjutnya|langkah berikutnya
bước tiếp theo|việc tiếp theo|következő lépések|pașii următori|επόμενα βήματα|الخطوات التالية|הצעדים הבאים|अगले कदम
ขั้นตอนถัดไป|ขั้นตอนต่อไป
"""
NEXT_ALONE = """
next|resume|immediate|start here|tomorrow|coming up|then|on deck|now next|first action|first step
first|do first|continue|从这里开始|從這裡開始|先做
次|다음|дальше|далее|далі|weiter|a seguir|próximo|próximos|siguiente|suite|la suite|ensuite|prossimo|sıradaki|tiếp theo
"""
TO_DO = """
remaining|pending|upcoming|outstanding|still to|action plan|work remaining|what remains
what's left|what is left|left to do|open tasks|open items|open work
action items|task queue|work queue|follow ups|followups|still needed|to be done
what needs to be done|what still needs|needs doing|unfinished|current tasks|active tasks
open threads|open loops|后续建议|後續建議
待办|待完善|待完成|未完成|待做|待处理|待实现|待开发|本周任务
剩余|待验证|收尾清单|遗留任务|尚未|还没做|当前任务|后续计划
待辦|待處理|待實作|待實現|剩餘|後續計畫
残課題|残タスク|残作業|やること|未完了|未着手|残りの作業|残りのタスク|残件|未対応
할 일|할일|남은|미완료|해야 할|후속 작업
что осталось|осталось сделать|нужно сделать|надо сделать|оставшиеся задачи|текущие задачи|открытые задачи|предстоит
offene aufgaben|offene todos|was noch zu tun|nächstes ziel|offene punkte|zu tun
zu erledigen|noch offen|was noch fehlt|was fehlt|offene arbeiten|restarbeiten
a fazer|o que falta|pendências|tarefas pendentes|falta fazer|por fazer
qué falta|por hacer|tareas pendientes|trabajo pendiente|qué queda
reste à faire|à faire|ce qui reste|ce qu'il reste|tâches restantes|travail restant
da fare|cosa manca|cosa resta|attività rimanenti
te doen|nog open|do zrobienia|co zostało|att göra|återstår|gjenstår|mangler stadig|yapılacaklar|kalan işler|cần làm
việc còn lại|belum selesai|zbývá udělat|що залишилось|треба зробити|งานที่เหลือ|สิ่งที่ต้องทำ|งานค้าง
"""
TO_DO_ALONE = """
todo|todos|to do|to dos|todo list|to do list|open|tasks|task list|queue|priorities|follow up|short term|high priority
任务|任务清单|任务列表|高优先级|高優先級|タスク|残り|작업 목록|осталось|задачи
сделать|offen|aufgaben|ausstehend|pendente|pendentes|tarefas|falta
pendiente|pendientes|tareas|tâches|restant|in sospeso|mangler|udestående|kvar|openstaand|pozostało|còn lại
"""
# Headings over work that the owner has put off.
DEFERRED = """
someday|some day|someday maybe|maybe|maybe later|later|for later|do later|backlog|icebox|parking lot|deferred|postponed
not now|ideas|future|future work|future ideas|future enhancements|future improvements|future features|nice to have
long term|wishlist|wish list|optional
可选|可選|以后|以后再说|以后再做|日后|将来|稍后|有空再做|有空再说|暂缓|暂不做|远期|远期计划|未来计划|未来规划|积压|需求池|待办池
以後|以後再說|以後再做|日後|將來|稍後|暫緩|遠期|未來規劃
いつか|バックログ|나중에|추후|백로그|бэклог|потом|на будущее|идеи
später|irgendwann|ideen|futuro|melhorias futuras|mejoras futuras|algún día|plus tard|idées futures|sviluppi futuri
"""
PROGRESS = """
progress|done|completed|complete|finished
shipped|what's done|what is done|what was done|what's been completed|what changed
what was already done|what has been implemented|zuletzt erledigt|was wurde gemacht|last completed
what's been done|what has been done|what we did|what i did
completed work|work completed|work done|completed tasks|accomplished
recently completed|recently done|recent progress|progress summary
accomplishments|implemented|recent changes|what was completed
今日全量进展|进展|今日进展|进度|已完成|已实现|完成情况|本次更新内容|本次完成|已完成工作|已完成的工作|進展|進度|已實現
進捗|完了|完了済み|完了したこと|やったこと|実装済み|完了タスク|진행 상황|완료|완료된 작업|완료한 작업|완료 항목|한 일
прогресс|сделано|что сделано|выполнено|готово|завершено|реализовано|зроблено|fortschritt|erledigt|fertig|abgeschlossen
umgesetzt|progresso|feito|concluído|concluídos|concluídas
o que foi feito|progreso|hecho|completado|completadas|qué se hizo
avancement|fait|fait depuis|terminé|réalisé|ce qui est fait
ce qui a été fait|fatto|completato|gedaan|zrobione|tamamlanan
"""
STATE = """
state|status|current status|current state|where we are|where things stand|what works|summary|changelog|progress log
总览|全局状态|当前状态|当前进度|现状|变更日志|目前狀態
現状|現在の状態|動いているもの|현재 상태|현황|статус|текущее состояние
текущий статус|stand|aktueller stand|estado|estado atual
status atual|estado actual|qué hay ahora|état|état actuel|stato attuale
"""
IN_HAND = """
now|right now|in progress|work in progress|wip|doing|ongoing|currently working on|working on|active work|in flight
current focus|current task|current work|进行中|正在进行|進行中|作業中|진행 중|진행중
в работе|в процессе|in arbeit|in bearbeitung|em andamento|em progresso|en curso
en progreso|en cours|in corso
"""
FACTS = "new facts|facts|新增事实记录|新增事实|事实记录|新增事實記錄|事実|사실|факты|fakten|fatos|hechos"
NOTES = """
notes|note|findings|key findings|findings log|validation results|critical context|learnings|discoveries
关键技术发现|关键发现|备注|連絡事項|メモ|메모|참고
заметки|notizen|hinweise|notas|observações|qué quedó verificado|remarques
"""
DECISIONS = """
decisions for you|decisions needed|decision needed|pending decisions|open decisions|open questions|open design questions
needs decision|decisions required|decisions pending|questions for|unresolved questions|to decide|awaiting decision
待用户拍板|待拍板|待定问题|待决策|待确认|待决定|待用戶拍板
待確認|未決事項|要判断|判断待ち|要確認|결정 필요|미결 사항|미결정
открытые вопросы|требует решения|offene fragen
offene entscheidungen|decisões pendentes|questões em aberto|perguntas em aberto
decisión pendiente|decisiones pendientes|preguntas abiertas|questions ouvertes|décisions à prendre|domande aperte
"""
HANDOFFS = "handoffs|任务交接|任務交接"
PITFALLS = """
pitfalls|gotchas|known issues|known problems|known bugs
known limitations|caveats|traps|footguns|watch out|do not regress
环境坑|踩坑|坑点|已知问题|注意事项|環境坑|已知問題
注意事項|既知の問題|注意点|ハマりどころ|落とし穴|알려진 문제|알려진 이슈|주의사항
주의 사항|известные проблемы|подводные камни|грабли
bekannte probleme|stolperfallen|fallstricke|problemas conhecidos|armadilhas
problemas conocidos|trampas|pièges|problèmes connus|points d'attention|problemi noti
"""
OBSTACLES = """
blockers|blocker|blocked|risks|warnings
operational notes|if something goes wrong|troubleshooting|lessons learned|dead ends
what didn't work|failed approaches|坑|阻塞|阻塞项|风险|ブロッカー
블로커|блокеры|риски|risiken|bloqueios|riscos|bloqueos|blocages
"""
INDEX = """
file index|key files|important files|relevant files|file map|project map|file inventory|files to know|where things live
文件索引|关键文件|文件清单|重要文件|檔案索引|關鍵檔案
主要ファイル|重要ファイル|주요 파일|핵심 파일|ключевые файлы|важные файлы
wichtige dateien|arquivos importantes|arquivos chave|archivos clave
mapa rápido|carte des fichiers|fichiers clés|file chiave
"""
FILES = """
files|directory structure|project structure|file structure|when stuck|files changed|files modified|files to modify
files to create|files touched|涉及文件|相关文件|文件|目录结构|ファイル構成
関連ファイル|파일 구조|관련 파일|файлы|dateien|arquivos|ficheiros
archivos|fichiers
"""

# Headings whose lists are not work to do, however much they look like it.
NOT_STEPS = """
acceptance criteria|success criteria|exit criteria|definition of done|dod
done when|don't do|not to do|non goals|out of scope
won't do|to resume development|design decisions|decisions made|设计决策|設計決策
验收标准|完成标准|做完的判据|不要做|驗收標準|完了条件|受け入れ条件|やらないこと|완료 조건|완료 기준|하지 말
критерии приёмки|критерии готовности|не делать|чего не делать|abnahmekriterien|akzeptanzkriterien|nicht tun|nicht zu tun
critérios de aceite|critérios de aceitação|não fazer
criterios de aceptación|no hacer|critères d'acceptation|ne pas faire
"""
NOT_STEPS_ALONE = """
acceptance|quick start|do not|don't|never|constraints|rules|legend
template|example|examples|references|why|context|background|problem
prerequisites|decisions|验收|禁止|约束|图例|背景|凡例|범례|легенда|legende|legenda|leyenda
"""
# Boxes under these may be a form that is filled in each time.
CHECKLISTS = "checklist|check list|检查清单|檢查清單|チェックリスト|체크리스트|чеклист|чек лист|checkliste"
# Headings over what used to be true.
PAST = """
archive|archived|superseded|obsolete|outdated
historical|prior session|prior sessions|prior handoff|earlier handoff|older sessions
previous session|previous sessions|previous handoff|earlier sessions
old next steps|previous next steps|original next steps|归档|已过时|已废弃
歸檔|アーカイブ|아카이브|이전 세션|архив|устарело
archiv|veraltet|obsoleto|obsolète|archivio
"""
# Words in a heading over finished changes, over anything else that happened, and over what is missing or broken.
CHANGELOG = "changelog|change log|release notes|变更日志|更新日志|更新记录|変更点|변경 사항"
LOG = """
history|log|release|releases|recent|recently|done|completed|changes|changed|变更|历史|日志|已完成|最近
"""
MENDED = "fixed|resolved|solved|已修复|已解决"
GAPS = """
missing|gap|gaps|known issues|bugs|limitations|tech debt|technical debt|problem|problems|probleme|problemas|problèmes
缺失|已知问题|遗留|技术债
"""

DONE = """
done|complete|completed|finished|fixed|resolved|shipped
merged|implemented|closed|landed|delivered|cancelled|canceled|dropped
wontfix|all done|all complete|all completed|all resolved|already done|superseded|obsolete
已完成|完成|已解决|已修复|已实现|已上线|已全部解决|已全部完成|全部完成|已取消|已做|已处理|搞定|已解決|已修復|已實現
完了|済|済み|完了済み|対応済み|対応済|実装済み|実装済|解決済み|修正済み|완료|완료됨|완료함|해결됨|해결|구현 완료|끝
готово|сделано|выполнено|завершено|исправлено|решено|реализовано
закрыто|выполнен|выполнена|завершён|завершена|готов|отменено
зроблено|виконано|erledigt|fertig|abgeschlossen|umgesetzt|behoben
gelöst|feito|feita|concluído|concluída|concluídos|concluídas
pronto|resolvido|finalizado|implementado|corrigido|hecho|hecha|completado|completada|completo|terminado|resuelto|listo
fait|faite|faits|faites|toutes faites|terminé|terminée|résolu|corrigé|livré|fatto|completato|completata|risolto
klaar|gedaan|afgerond|zrobione|gotowe|ukończone|hotovo|klart
ferdig|valmis|tamamlandı|bitti|selesai|hoàn thành|đã xong|xong|kész
"""
DONE_OPENERS = ("已完", "已实现", "已實現", "已解决", "已解決", "已修复", "已修復")
# Done words that need no dash before them, unless one of the next list leads up to them: "mark as done".
DONE_UNAIDED = """
erledigt|abgeschlossen|готово|готов|сделано|выполнено|завершено|concluído|concluída|completado|완료|完了|已完成
"""
LEADS_UP = "als|wenn|bis|ob|como|quando|cuando|se|si|как|когда|если|что"
WHEN_DONE = """
in|on|by|via|with|today|yesterday|this|last|see|v|am|heute|gestern|le|em|el|en|na|hoje|ontem|в|сегодня|вчера
"""
EVERYTHING = "all|everything|alles|alle|всё|все|tudo|tout|tutto"
# What opens a remark that the work exists: "already wired".
ALREADY = "already|bereits|schon|уже|déjà|già|já"
BUILT = "wired|built|added|written|covered|handled|deployed|there"
# A cell that says that its row is not done.
AWAITED = """
pending|todo|to do|backlog|not yet
not started|not tested|not done|not implemented|untested|in progress|ausstehend|noch nicht|offen
pendente|pendiente|à faire|в работе|не начато|未开始|未完成|待办|未着手|未完了|미완료
"""
# Words that turn a done word around: "not done", "half done".
NOT_YET = """
not|partly|partially|partial|half|almost|nearly|mostly|when|once|until|if|after|to|be|of
не|частично|почти|nicht|teilweise|fast|não|parcialmente|quase|no|casi|pas|non|partiellement|presque|부분|일부
"""
# Words that take a done word back: "implemented, but untested".
STILL_OPEN = """
but|except|pending|remaining|remains|todo|needs|still|awaiting|untested|aber|fehlt|mas|falta|pero|mais|reste|но|осталось
"""
NOTHING = """
none|none yet|none currently|none at the moment|none right now
none so far|none known|none identified|none at this time|nothing
nothing yet|nothing pending|nothing here|nothing to do|nothing left|n a
na|nil|tbd|tba|empty|no blockers|no known issues|no next steps
no open questions|no open items|no pending tasks|no open tasks
no remaining tasks|all done|all tasks complete|all tasks completed
无|暂无|没有|空|待定|待补充|無|暫無|なし|特になし|ありません
未定|없음|없습니다|해당 없음|нет|пока нет|ничего|пусто|немає|keine|nichts
keine bekannt|nenhum|nenhuma|nada|ninguno|ninguna|aucun|aucune|rien|néant|nessuno|nessuna|niente|geen|brak|yok
"""
STATUS_LABELS = "status|state|状态|狀態|状態|ステータス|상태|статус|stand|estado|situação|statut|état|stato"
TASK_COLUMNS = """
task|step|action|item|what|work|todo|title|feature|description|任务
事项|内容|步骤|任務|タスク|項目|작업|항목|내용|задача|шаг|что
aufgabe|schritt|was|tarefa|ação|tarea|paso|acción|tâche|étape|attività
"""
SESSIONS = "session|sesión|sessão|sessione|sitzung|сессия|세션|セッション|会话|update|round|iteration|day"
# A tick beside one of these words marks advice.
ADVISED = """
recommended|preferred|推荐|推薦|推奨|추천|권장|рекомендуется|empfohlen|recomendado|recommandé|consigliato
"""
SIDE_COLUMNS = f"""{STATUS_LABELS}
done|priority|prio|owner|who|effort|estimate|due|id|优先级|负责人|優先度|担当|우선순위|담당
приоритет|priorität|prioridade|prioridad|priorité|priorità|우선|시간|blocker
"""
# `Label: value` lines that describe a step and are not one.
DETAIL_LABELS = f"""{SIDE_COLUMNS}
goal|objective|why|role|rolle|done when|erfolg wenn
note|estimated time|last updated|updated|date|branch|documentation|目标|目的
목표|цель|ziel|objetivo|objectif|obiettivo
"""
# The parts of a ritual for resuming: "Read this file".
READ = """
read|reread|skim|读|讀|查阅|読|읽|прочитать|прочитай|прочти|прочесть|читать|lies|lesen|ler|leia|leer|lee|lire|lis|leggi
"""
THIS_FILE = """
this file|this document|this doc|this handoff|本文|此文|这份|這份|このファイル|이 파일|이 문서|этот файл|diese datei
este arquivo|este archivo|este documento|ce fichier|questo file
"""
SUBJECTS = "we|weve|i|ive|have|just|recently"
REPORTING = """
added|fixed|implemented|completed|finished|created|removed|resolved|refactored|updated|migrated|merged|successfully
"""
# Sub-headings that any entry fits under.
OTHER = """
other|more|misc|general|medium term|mid term|medium priority|low priority
其他|其它|その他|기타|прочее|sonstiges|otros|outros|autres
"""
# Common characters as Traditional Chinese writes them, and as Simplified does.
SCRIPTS = (
    "這個們為與後時會對開發現實進過還說請將應該當從無於問題態務設資檔測試項統處確認錯誤變數據級線結構執換標",
    "这个们为与后时会对开发现实进过还说请将应该当从无于问题态务设资档测试项统处确认错误变数据级线结构执换标",
)
